"""Attributes on classes and methods."""

from __future__ import annotations

from tree_sitter import Node

from auditor.php.evaluation.call import Call
from auditor.php.evaluation.classes import PhpClass
from auditor.php.evaluation.paths import Frame
from auditor.php.syntax import parts
from auditor.php.syntax.calls import Arguments
from auditor.php.syntax.compiler import Compiler


def attributes_of(cls: PhpClass, method: str | None = None) -> list[Call]:
    """Those written on a class, or on one of its methods, each as a call whose name is the attribute's class."""
    for declaring in cls.lineage if method else [cls]:
        if method and not declaring.may_declare(method):
            continue
        if not declaring.mentions(b"#[") or (body := declaring.body) is None:
            return []
        if method is None:
            return read_attributes(cls, body.compiler, body.node)
        if (function := body.members.methods.get(method)) is not None:
            return read_attributes(cls, function.compiler, function.node)
    return []


def read_attributes(cls: PhpClass, compiler: Compiler, node: Node) -> list[Call]:
    listed, calls = node.child_by_field_name("attributes"), list[Call]()
    frame = Frame(cls.vm, {}, None, cls, cls)
    for group in parts(listed) if listed and not listed.has_error else ():
        for attribute in parts(group):
            name = compiler.names.class_name(compiler.text(parts(attribute)[0]))
            arguments = Arguments(compiler, attribute.child_by_field_name("parameters"))
            arguments.pass_to(frame, name, compiler.span(attribute), calls.append)
    return calls
