"""Running both sides of a condition that we cannot decide, and joining what they leave behind."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar
from weakref import WeakSet

from msgspec import Struct

from auditor.php.values import MISSING, Array, Missing, Unknown, Value, derived, either
from auditor.php.values.conditions import implied
from auditor.php.values.convert import Negation, truth
from auditor.php.values.objects import Cells, Object, Thrown
from auditor.source.span import Span

if TYPE_CHECKING:
    from auditor.php.evaluation.classes import PhpClass
    from auditor.php.evaluation.functions import Function
    from auditor.php.evaluation.machine import Machine

Result = TypeVar("Result")
Cell = tuple[Cells, str]
# Takes a key, if there is one, a value, and whether `yield from` passes them on.
Consumer = Callable[["Value | Missing", Value, bool], None]


class Aliased(Unknown):
    """What a place holds once a reference to it is kept where we do not follow it. No assignment makes it known."""

    __slots__ = ()


class Reference(Cells):
    """A variable that several scopes share. Its one cell is named by the empty string."""

    plain = True
    variable = ""  # whose value it was made to hold
    parts: WeakSet[Reference] | None = None  # the references to its elements

    def read(self) -> Value | Missing:
        return self.peek("")

    def write(self, vm: Machine, value: Value) -> None:
        if not isinstance(self.read(), Aliased):
            vm.paths.store(self, "", value)

    def release_parts(self, vm: Machine) -> None:
        """Its array is about to be replaced, after which each reference to an element keeps a value of its own."""
        for part in list(self.parts or ()):
            vm.paths.store(part, "", part.read())

    def lose(self, vm: Machine, at: Span) -> Value:
        """It is about to be kept in an array or a property. Gives what that place is to hold."""
        if isinstance(value := self.read(), Object):
            return value
        self.write(vm, aliased := Aliased("is shared through a reference that we do not follow", at))
        return aliased


class _Undecided(Reference):
    """A variable that only some paths have bound to other places, each of which a write may reach."""

    def __init__(self, places: list[Reference], own: Value, why: Unknown) -> None:
        super().__init__()
        self.properties[""], self._places, self._why = own, places, why

    def write(self, vm: Machine, value: Value) -> None:
        super().write(vm, value)
        for place in self._places:
            vm.spend(1)
            place.write(vm, either((None if (old := place.read()) is MISSING else old, value), self._why))


class Exit(Struct, frozen=True):
    """A statement's way out: to the end of the function, of a loop, or of one round of it."""

    target: object
    value: Value = None


RETURN = object()
GONE = Exit(None)  # every path that got here was parked or threw


class Guard(Struct, frozen=True, dict=True):
    """The current path is taken only if `condition` is as `holds` says; None when it is not that simple."""

    condition: Unknown
    holds: bool | None = None

    @cached_property
    def facts(self) -> list[tuple[Value, bool]]:
        return [] if self.holds is None else list(implied(self.condition, self.holds))


class State(Struct, frozen=True):
    """What one path left behind. Objects born from `start` to `end` are its own."""

    variables: dict[str, Value | Reference]
    cells: dict[Cell, Value | Missing]
    start: int
    end: int


class Parked(Struct, frozen=True):
    """A path that left early, waiting for the others to reach its target."""

    exit: Exit
    state: State
    why: Unknown


class Frame:
    __slots__ = (
        "arguments",
        "closure",
        "cls",
        "consume",
        "function",
        "marks",
        "parked",
        "static",
        "this",
        "variables",
        "vm",
    )

    def __init__(
        self,
        vm: Machine,
        variables: dict[str, Value | Reference],
        this: Object | None = None,
        cls: PhpClass | None = None,
        static: PhpClass | None = None,
    ) -> None:
        self.vm = vm
        self.variables = variables
        self.this = this
        self.cls = cls
        self.static = static
        self.function: Function | None = None
        self.arguments: Sequence[Value] = ()
        self.marks: dict[object, int] = {}  # the length of the journal when each open target was entered
        self.parked: list[Parked] = []
        self.closure: Object | None = None  # each has static variables of its own
        self.consume: Consumer | None = None  # takes what a generator yields

    @classmethod
    def blank(cls) -> Frame:
        """Enough of a frame to fork Python code, which has no variables and never leaves early."""
        frame = cls.__new__(cls)
        frame.variables, frame.parked = {}, []
        return frame

    def lookup(self, name: str) -> Value | Missing:
        value = self.variables.get(name, MISSING)
        if isinstance(value, Reference):
            return value.read()
        if isinstance(value, Array):
            value.private = False
        return value

    def assign(self, name: str, value: Value) -> None:
        held = self.variables.get(name)
        if isinstance(held, Reference):
            held.write(self.vm, value)
        elif not isinstance(held, Aliased):
            self.variables[name] = value

    def forget_variables(self, why: Unknown) -> None:
        """Any of them may have been assigned to."""
        for name in list(self.variables):
            if (held := self.lookup(name)) is not MISSING:
                self.assign(name, either((held, why), why))

    def reference(self, name: str) -> Reference:
        held = self.variables.get(name)
        if isinstance(held, Reference):
            return held
        shared = self.variables[name] = Reference()
        shared.variable = name
        shared.properties[""] = held.copy() if isinstance(held, Array) else held
        return shared

    def snapshot(self) -> dict[str, Value | Reference]:
        for value in self.variables.values():
            if isinstance(value, Array):
                value.private = False
        return self.variables.copy()


class Paths:
    def __init__(self, spend: Callable[[int], None], left_early: Callable[[Guard, Value], None]) -> None:
        self.guards: tuple[Guard, ...] = ()
        self.journal: list[tuple[Cell, Value | Missing]] = []  # each write, with the value that it replaced
        self.clock = 0  # ticks whenever paths part or meet
        self.abandoned = 0  # how many paths have ended by throwing while others went on
        self.thrown: list[Thrown] | None = None  # how they ended, while someone wants to know
        self.cut_short: list[tuple[Frame, State]] | None = None  # what those paths left, while a `try` is open
        self._spend, self._left_early = spend, left_early

    def store(self, owner: Cells, name: str, value: Value | Missing) -> None:
        if owner.born != self.clock:
            self.journal.append(((owner, name), owner.properties.get(name, MISSING)))
        if value is MISSING:
            owner.properties.pop(name, None)
        else:
            owner.properties[name] = value

    def mark(self) -> int:
        """From here on, every write to an older object is in the journal. Gives its length."""
        self.clock += 1
        return len(self.journal)

    def written_since(self, mark: int) -> Iterator[tuple[Cells, str, Value, Value]]:
        """Each cell of the app's own data that has changed, with its value then and now."""
        for (owner, name), old in dict(reversed(self.journal[mark:])).items():
            if owner.plain and name in owner.properties:
                before = owner.initial(name) if old is MISSING else old
                yield owner, name, None if before is MISSING else before, owner.properties[name]

    def decide(self, condition: Value) -> bool | None:
        """The truth of a value on the current path."""
        known = truth(condition)
        if known is None and self.guards:
            negated = condition.inputs[0] if isinstance(condition, Negation) else MISSING
            for guard in self.guards:
                for value, holds in guard.facts:
                    if value is condition or value is negated:
                        return holds is (value is condition)
        return known

    def facts(self) -> Iterator[tuple[Value, bool]]:
        """The values whose truth the current path assumes."""
        return (fact for guard in self.guards for fact in guard.facts)

    def choose(
        self, frame: Frame, condition: Value, then: Callable[[Frame], Result], otherwise: Callable[[Frame], Result]
    ) -> tuple[list[Result], Unknown]:
        """Run both arms of an undecided condition. Gives their results and the reason for not knowing."""
        why = condition if isinstance(condition, Unknown) else derived(condition)
        tested, holds = why, True
        if isinstance(why, Negation) and isinstance(inner := why.inputs[0], Unknown):
            tested, holds = inner, False
        return self.fork(frame, [(Guard(tested, holds), then), (Guard(tested, not holds), otherwise)]), why

    def fork(self, frame: Frame, arms: Sequence[tuple[Guard, Callable[[Frame], Result]]]) -> list[Result]:
        """Run each arm from the same state. Gives the results of those that neither throw nor leave early."""
        why, guards, since = arms[0][0].condition, self.guards, self.clock
        variables, mark, parked = frame.snapshot(), len(self.journal), len(frame.parked)
        results: list[Result] = []
        states: list[State] = []
        thrown: Thrown | None = None
        staying = Guard(why)
        for guard, arm in arms:
            self.clock += 1
            start, frame.variables, self.guards = self.clock, variables.copy(), (*guards, guard)
            try:
                result = arm(frame)
                if not isinstance(result, Exit):
                    staying = Guard(why) if states or len(self.guards) > len(guards) + 1 else guard
                    results.append(result)
                    states.append(self._capture(frame, mark, start))
                elif result is not GONE:
                    frame.parked.append(self._park(frame, result, why))
                    self._left_early(guard, result.value)
            except Thrown as error:
                thrown = self._note(error)
                self._left_early(guard, error.value)
                if self.cut_short is not None:
                    self.cut_short.append((frame, self._capture(frame, mark, start)))
            finally:
                self.guards = guards
            self._rewind(mark)
        self.clock += 1
        if states:
            self._join(frame, states, since, why)
        elif thrown is not None and len(frame.parked) == parked:
            raise thrown
        self.abandoned += thrown is not None and thrown.value is not None
        if len(frame.parked) > parked:
            self.guards = (*guards, staying)
        return results

    def _note(self, thrown: Thrown) -> Thrown:
        if self.thrown is not None:
            self.thrown.append(thrown)
        return thrown

    @property
    def guard(self) -> Guard | None:
        """The innermost one, by which to remember the current path."""
        return self.guards[-1] if self.guards else None

    def doubt(self, guard: Guard | None) -> Unknown | None:
        """Why what was done under a guard may not have been, seen from the current path."""
        return None if guard is None or any(guard is other for other in self.guards) else guard.condition

    def maybe(self, why: Unknown, action: Callable[[], Value]) -> Value:
        """Run something that may not run at all. Gives its result, or `why` if it throws."""
        return self.fork(Frame.blank(), [(Guard(why), lambda _: action()), (Guard(why), lambda _: why)])[0]

    def among(self, choice: Unknown, values: Sequence[Value], action: Callable[[Value], Value]) -> Value:
        """Run an action for each of several values, only one of which is real."""
        if len(values) == 1:
            return action(values[0])

        def arm(value: Value) -> Callable[[Frame], Value]:
            return lambda _: action(value)

        return either(self.fork(Frame.blank(), [(Guard(choice), arm(value)) for value in values]), choice)

    def converge(self, frame: Frame, body: Callable[[Frame], Exit | None], target: object) -> Exit | None:
        """Run a body, then bring together the paths that left it for `target`."""
        first, guards = len(frame.parked), self.guards
        mark = frame.marks[target] = len(self.journal)
        try:
            way_out = body(frame)
        except Thrown as thrown:
            self._note(thrown)
            if not any(path.exit.target is target for path in frame.parked[first:]):
                raise
            self.abandoned += 1
            way_out = GONE
        finally:
            del frame.marks[target]
        if len(frame.parked) == first:
            return way_out
        paths = frame.parked[first:]
        if not any(path.exit.target is target for path in paths):
            return way_out
        if way_out is not GONE:
            paths.append(self._park(frame, way_out or Exit(target), paths[0].why, mark))
        arrived = [path for path in paths if path.exit.target is target]
        frame.parked[first:] = away = [path for path in paths if path.exit.target is not target]
        self.clock += 1
        self._rewind(mark)
        self._join(frame, [path.state for path in arrived], 0, arrived[0].why)
        self.guards = (*guards, Guard(away[0].why)) if away else guards
        return Exit(target, either((path.exit.value for path in arrived), arrived[0].why))

    def continue_parked(self, frame: Frame, first: int, step: Callable[[Frame], Exit | None]) -> None:
        """Run one more step, such as a finally block, on each path that was parked from `first` on."""

        def arm(path: Parked) -> Callable[[Frame], Exit | None]:
            def run(frame: Frame) -> Exit | None:
                frame.variables = path.state.variables.copy()
                since = self.journal[frame.marks.get(path.exit.target, 0) :]
                for (owner, name), value in (dict(reversed(since)) | path.state.cells).items():
                    self.store(owner, name, value)
                return step(frame) or path.exit

            return run

        paths, guards = frame.parked[first:], self.guards
        del frame.parked[first:]
        self.fork(frame, [*((Guard(path.why), arm(path)) for path in paths), (Guard(paths[0].why), lambda _: None)])
        self.guards = guards

    def _park(self, frame: Frame, way_out: Exit, why: Unknown, mark: int = 0) -> Parked:
        """It keeps only what was written since its target was entered, so a `break` costs no more than its block."""
        return Parked(way_out, self._capture(frame, frame.marks.get(way_out.target, mark), 0), why)

    def _capture(self, frame: Frame, mark: int, start: int) -> State:
        self._spend(3 + (len(self.journal) - mark + len(frame.variables)) // 16)
        cells = {cell: cell[0].properties.get(cell[1], MISSING) for cell, _ in self.journal[mark:]}
        return State(frame.snapshot(), cells, start, self.clock)

    def _rewind(self, mark: int) -> None:
        if len(self.journal) == mark:
            return
        for (owner, name), old in dict(reversed(self.journal[mark:])).items():
            if owner.properties.get(name, MISSING) is not old:
                self.store(owner, name, old)
        del self.journal[mark:]

    def _join(self, frame: Frame, states: list[State], since: int, why: Unknown) -> None:
        for cell in dict.fromkeys(cell for state in states for cell in state.cells):
            owner, name = cell
            before = owner.properties.get(name, MISSING)
            values = [
                owner.initial(name) if (value := state.cells.get(cell, before)) is MISSING else value
                for state in states
                if owner.born <= since or state.start <= owner.born <= state.end
            ]
            if any(value is not MISSING for value in values):
                self.store(owner, name, either((None if value is MISSING else value for value in values), why))
        self._join_variables(frame, states, why)

    def _join_variables(self, frame: Frame, states: list[State], why: Unknown) -> None:
        first = states[0].variables
        frame.variables = joined = first.copy()
        disputed = set[str]()
        for state in states[1:]:
            joined.update(state.variables)
            disputed.update(first.keys() - state.variables.keys())
            disputed.update([name for name, value in state.variables.items() if first.get(name, MISSING) is not value])
        for name in filter(disputed.__contains__, list(joined)) if disputed else ():
            joined[name] = self._join_variable(name, [state.variables.get(name, MISSING) for state in states], why)

    def _join_variable(self, name: str, held: list[Value | Reference | Missing], why: Unknown) -> Value | Reference:
        """One that became shared on some paths is shared from now on."""
        values = [value.read() if isinstance(value, Reference) else value for value in held]
        places = [place for place in held if isinstance(place, Reference)]
        shared = next((place for place in places if place.variable == name), None)
        if shared is None:
            own = either((None if value is MISSING else value for value in values), why)
            return _Undecided(list(dict.fromkeys(places)), own, why) if places else own
        self.store(shared, "", either((value for value in values if value is not MISSING), why))
        return shared
