"""What each round of a review asks: the group's code, and the context that code chooses for it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

from reviewlint.changeset.filter import ChangedFile
from reviewlint.changeset.groups import Group, make_groups, paths_of
from reviewlint.changeset.rows import lines_shown, rendered, widened
from reviewlint.context import lookup
from reviewlint.context.enclosing import ContextBudget, Excerpts, Found, edited_lines, surroundings
from reviewlint.core.report import Finding
from reviewlint.core.secrets import mask
from reviewlint.core.text import (
    BYTES_PER_TOKEN,
    estimate_tokens,
    lines_within,
    one_line,
    shown_path,
)
from reviewlint.llm.asking import Question
from reviewlint.review import prompts
from reviewlint.review.materials import Materials
from reviewlint.review.prompts import as_data, section, sections
from reviewlint.review.replies import REVIEW, ReviewReply
from reviewlint.ruleset.layering import LayeredRule
from reviewlint.syntax.outline import outline

_SUBJECTS = 10
# For the instructions of a later round, or of a repair.
_SPARE_TOKENS = 120
_LISTED_FINDINGS = 40
# Context grows with the group, between these bounds, for each kind of context.
_LEAST_CONTEXT_TOKENS = 1000
_MOST_CONTEXT_TOKENS = 6000
REQUESTED_TOKENS = 3000
_PROPOSAL_CONTEXT_TOKENS = 12_000


class Questions:
    def __init__(self, materials: Materials, method: str | None = None) -> None:
        """`method` replaces the text of the profile."""
        self._proposals = materials.proposals
        self.policy = materials.policy
        self.revision = materials.revision
        self._system = prompts.review_system(
            method or self.policy.profile[1], self.policy.conventions
        )
        self._rules: dict[str, list[LayeredRule]] = {}
        # What other linters found, which the model need not repeat.
        self._reported: dict[str | None, list[Finding]] = defaultdict(list)
        for finding in materials.imported_findings:
            self._reported[finding.path].append(finding)

    def groups(self, files: Iterable[ChangedFile]) -> list[Group]:
        return make_groups((file for file in files if file.is_selected), self.room)

    def rules_of(self, file: ChangedFile) -> list[LayeredRule]:
        if file.path not in self._rules:
            self._rules[file.path] = self.policy.rules.prose_rules(file.path, file.language)
        return self._rules[file.path]

    def room(self, files: Sequence[ChangedFile]) -> int:
        """The tokens that a request about these files has left for their code."""
        return self.policy.settings.max_tokens - self._question(files, "").tokens - _SPARE_TOKENS

    def for_round(
        self, group: Group, number: int, found: Sequence[Finding] = (), needs: Sequence[str] = ()
    ) -> Question[ReviewReply]:
        ending = ""
        if number > 1:
            room = self.room(_files_of(group)) - sum(part.tokens for part in group)
            listed = prompts.finding_lines(found[:_LISTED_FINDINGS])
            listed = lines_within(listed, room * BYTES_PER_TOKEN)
            listed = listed or ("Too much to list." if found else "Nothing.")
            ending = section(f"Found before round {number}", f"{listed}\n{prompts.LATER_ROUND}")
        code = self.code(group, number, needs, estimate_tokens(ending))
        return self._question(_files_of(group), sections(code, ending))

    def code(self, group: Group, number: int, needs: Sequence[str] = (), reserved: int = 0) -> str:
        """The group's code, with the context of round `number`."""
        excerpts = self._context(group, number, needs, reserved)
        blocks = []
        for part in group:
            hunks = part.hunks
            if (wanted := excerpts.pop(part.file.path, None)) and (
                source := self.revision.source(part.file.path)
            ):
                hunks = widened(hunks, source, wanted)
            blocks.append(prompts.file_block(part.file.change, hunks, is_whole=part.is_whole))
        return sections(section("Change", "\n".join(blocks)), self.other_code(excerpts))

    def other_code(self, excerpts: Excerpts) -> str:
        blocks = [
            f"## {shown_path(path)}\n{rendered(widened((), source, wanted))}"
            for path, wanted in excerpts.items()
            if (source := self.revision.source(path))
        ]
        return section("Other code, for reference", "\n".join(blocks))

    @cached_property
    def intent(self) -> str:
        is_scan = self.revision.change.selection.mode == "scan"
        proposals = (
            f"{shown_path(path)}: {as_data(text)}" for path, text in self._proposals.items()
        )
        background = self.policy.background
        return sections(
            prompts.WHOLE_FILES if is_scan else "",
            section("Background, from the author", as_data(background) if background else ""),
            section(
                "The approved plan: report where the change departs from it", "\n".join(proposals)
            ),
        )

    @cached_property
    def subjects(self) -> str:
        commits = self.revision.change.commits[-_SUBJECTS:]
        subjects = [one_line(mask(commit.subject), 100) for commit in commits]
        return f"Commit subjects: {as_data(subjects)}" if subjects else ""

    def _question(self, files: Sequence[ChangedFile], body: str) -> Question[ReviewReply]:
        rules = {file.path: self.rules_of(file) for file in files}
        reported = [finding for path in rules for finding in self._reported.get(path, ())]
        known = prompts.finding_lines(reported[:_LISTED_FINDINGS])
        prompt = sections(
            "Review the following.",
            self.intent,
            prompts.rules_section(rules),
            section("Already reported by other linters: do not repeat", known),
            body,
        )
        rule_ids = sorted({layered.rule.id for layered in chain(*rules.values())})
        return Question(REVIEW, self._system, prompt, self.subjects, tuple(rules), tuple(rule_ids))

    def _context(self, group: Group, number: int, needs: Sequence[str], reserved: int) -> Excerpts:
        if number == 1 and not self.policy.reviews_proposals:
            return {}
        size = sum(part.tokens for part in group)
        room = self.room(_files_of(group)) - size - reserved
        budget = ContextBudget(room, ((part.file.path, part.hunks) for part in group))
        share = min(_MOST_CONTEXT_TOKENS, max(_LEAST_CONTEXT_TOKENS, size))
        if self.policy.reviews_proposals:
            budget.fill(self.files_named_in(group), _PROPOSAL_CONTEXT_TOKENS)
        if needs:
            budget.fill(lookup.requested(self.revision, needs, paths_of(group)), REQUESTED_TOKENS)
        if number >= 2:
            budget.fill(self._enclosing(group), share)
        if number >= 3:
            budget.fill(self._related(group), max(share, REQUESTED_TOKENS))
        return budget.excerpts

    def _enclosing(self, group: Group) -> list[Found]:
        """Short definitions first, so that the budget reaches as many edits as it can."""
        definitions: list[Found] = []
        imports: list[Found] = []
        for part in group:
            source = self.revision.source(part.file.path)
            if source and source.change.old and source.lines:
                edits = edited_lines(source, lines_shown(*part.hunks))
                definitions += [(source, surroundings(source, lines)) for lines in edits]
                imports.append((source, outline(source).imports))
        return sorted(definitions, key=lambda found: sum(map(len, found[1]))) + imports

    def _related(self, group: Group) -> Iterable[Found]:
        sources = filter(None, map(self.revision.source, paths_of(group)))
        changed = [name for source in sources for name in lookup.changed_signatures(source)]
        added = (row.text for part in group for row in chain(*part.hunks) if row.sign == "+")
        called = lookup.called_names(added)
        found = lookup.Lookup(self.revision, [*changed, *called], paths_of(group))
        return chain(*map(found.callers, changed), *map(found.definitions, called))

    def files_named_in(self, group: Group) -> Iterable[Found]:
        text = "\n".join(row.text for part in group for row in chain(*part.hunks))
        names = dict.fromkeys(word.rstrip(".") for word in re.findall(r"[\w./-]+", text))
        paths = (name for name in names if re.search(r"[./]\w", name))
        for source in filter(None, (lookup.named_file(self.revision, path) for path in paths)):
            yield from lookup.start_of(source)


def _files_of(group: Group) -> list[ChangedFile]:
    return list({part.file.path: part.file for part in group}.values())
