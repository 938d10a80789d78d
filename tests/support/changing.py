"""A committed app, edits to it, and what `changes` says of them."""

from tests.support.apps import write_files
from tests.support.command import run_command
from tests.support.samples import commit_all, git

WEB = "routes/web.php"


class Changing:
    def __init__(self, folder):
        self.folder = commit_all(folder)

    def edit(self, old, new, file=WEB):
        text = (self.folder / file).read_text()
        assert old in text
        (self.folder / file).write_text(text.replace(old, new))
        return self

    def write(self, files):
        write_files(self.folder, files)
        return self

    def git(self, *arguments, **options):
        git(self.folder, *arguments, **options)
        return self

    def commit(self):
        return self.git("add", "-A").git("commit", "-qm", "Next")

    def run(self, *options, format="json"):
        return run_command("changes", "--format", format, *options, cwd=self.folder)

    def changes(self, *options):
        """Each one's kind, message, and the text of its line."""
        return [(each["kind"], each["message"], self.line(each)) for each in self.run(*options).json["changes"]]

    def verdict(self, *options):
        """The exit code, and the kinds of change."""
        outcome = self.run(*options)
        return outcome.code, [each["kind"] for each in outcome.json["changes"]]

    def is_no_change(self, *options):
        outcome = self.run(*options)
        assert [outcome.json[key] for key in ("changes", "findings", "fixed")] == [[], [], []]
        return outcome.code == 0

    def line(self, change):
        location = change["location"]
        return (self.folder / location["file"]).read_text().splitlines()[location["line"] - 1].strip()
