"""The first request about a group: the intent, the rules, the code, and what effort adds to it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Sequence
from functools import cached_property
from itertools import chain
from math import inf
from typing import NamedTuple

from reviewlint.changeset.filter import ChangedFile
from reviewlint.changeset.groups import Group, make_groups, paths_of
from reviewlint.changeset.rows import Hunks
from reviewlint.changeset.skips import EXCLUDED, SECRET_FILE
from reviewlint.context.enclosing import with_enclosing_functions
from reviewlint.context.lookup import Finder, Lookup
from reviewlint.context.origins import origins_of_removed
from reviewlint.context.traces import names_to_trace
from reviewlint.core.change import Commit
from reviewlint.core.levels import Effort
from reviewlint.core.report import Finding
from reviewlint.core.secrets import mask
from reviewlint.core.source import SourceFile
from reviewlint.core.text import (
    BYTES_PER_TOKEN,
    as_data,
    digest,
    estimate_tokens,
    lines_within,
    one_line,
    shown_path,
)
from reviewlint.llm.asking import Question
from reviewlint.memory.earlier_edits import EarlierEdits
from reviewlint.review import prompts
from reviewlint.review.conversation import LEAST_ROUND_TOKENS, Depth
from reviewlint.review.materials import Materials
from reviewlint.review.precedents import precedents
from reviewlint.review.prompts import section, sections
from reviewlint.review.replies import REVIEW, SINGLE_REVIEW, ReviewReply
from reviewlint.ruleset.layering import LayeredRule

DEPTHS: dict[Effort, Depth] = {"low": Depth(1, 0), "medium": Depth(4, 6000), "high": Depth(6, 6000)}

_COMMITS = 10
_MESSAGE_LENGTH = 2000
_OTHER_FILES = 15
# For the words of a repair.
_SPARE_TOKENS = 120
_LISTED_FINDINGS = 40
# Enclosing functions may take as much as the hunks do, within these bounds.
_CONTEXT_TOKENS: dict[Effort, range] = {"low": range(1200, 4000), "high": range(3000, 8000)}
_REFERENCE_TOKENS = 2500
_EARLIER_TOKENS = 600
_PROPOSAL_TOKENS = 12_000
_TRAILER = re.compile(r"(?im)^(?:[\w-]+-by|change-id|cc):.*\n?")


class Opening(NamedTuple):
    question: Question[ReviewReply]
    finder: Finder
    depth: Depth

    @property
    def least_tokens(self) -> int:
        """A second round repeats the first, if only to ask for the final findings."""
        return self.question.tokens * min(2, self.depth.rounds)


class Questions:
    def __init__(self, materials: Materials, method: str | None = None) -> None:
        """`method` replaces the text of the profile."""
        self._proposals = materials.proposals
        self._dismissals = materials.dismissals
        self.policy = materials.policy
        self.revision = materials.revision
        self.corpus = materials.corpus
        self._method = method or self.policy.profile[1]
        self._rules: dict[str, list[LayeredRule]] = {}
        # From memory: digests of commit messages that were sent before, and earlier findings.
        self.messages_told: Container[str] = ()
        self.standing: dict[str | None, list[Finding]] = defaultdict(list)
        self.lapsed: dict[str | None, list[Finding]] = defaultdict(list)
        self.earlier_edits = EarlierEdits((), ())
        # What other linters found, which the model need not repeat.
        self._reported: dict[str | None, list[Finding]] = defaultdict(list)
        for finding in materials.imported_findings:
            self._reported[finding.path].append(finding)

    def groups(self, files: Iterable[ChangedFile]) -> list[Group]:
        return make_groups((file for file in files if file.is_selected), self._room)

    def rules_of(self, file: ChangedFile) -> list[LayeredRule]:
        if file.path not in self._rules:
            self._rules[file.path] = self.policy.rules.prose_rules(
                file.path, file.inner_language or file.language
            )
        return self._rules[file.path]

    def opening(self, group: Group, *, may_follow_up: bool = True, until: float = inf) -> Opening:
        """Without room for a second round, the first is told that it is the only one."""
        is_low = self.policy.settings.effort == "low" or not may_follow_up
        return self._opening(group, "low" if is_low else "medium", until)

    def second_opening(self, group: Group, known: Sequence[Finding], until: float) -> Opening:
        """For another reviewer, who starts from those who use the code."""
        listed = prompts.finding_lines(known[:_LISTED_FINDINGS])
        lens = sections(prompts.SECOND_LOOK, section("Already reported: do not repeat", listed))
        opening = self._opening(group, "high", until, lens)
        files = (file.change for file in _files_of(group))
        origins = self._listed(origins_of_removed(self.revision.change, files, until), 600)
        history = origins and f"Messages of the commits that wrote the removed lines: {origins}"
        aside = sections(opening.question.aside, history)
        return opening._replace(question=opening.question._replace(aside=aside))

    def _opening(self, group: Group, effort: Effort, until: float, lens: str = "") -> Opening:
        files = _files_of(group)
        size = sum(part.tokens for part in group)
        room = self._room(files) - size - estimate_tokens(lens)
        depth = DEPTHS[effort]
        extra = (
            self._question(files, "", with_lookups=True).tokens - self._question(files, "").tokens
        )
        if depth.rounds > 1 and room - extra >= 2 * LEAST_ROUND_TOKENS:
            room = room - extra - LEAST_ROUND_TOKENS
        else:
            depth = DEPTHS["low"]
        finder = Finder(self.corpus, paths_of(group))
        bounds = _CONTEXT_TOKENS.get("low" if depth.rounds == 1 else effort, range(0))
        # Around a piece of a file lie the other pieces, which other requests hold.
        context = min(room, bounds.stop, max(bounds.start, size))
        code = self.code(group, finder, context if all(part.is_whole for part in group) else 0)
        room -= estimate_tokens(code) - size
        earlier = self.earlier_edits.related_to(group, min(room, _EARLIER_TOKENS + size // 8))
        for file, hunks in earlier:
            finder.mark_shown(file.path, hunks)
        blocks = "\n".join(prompts.file_block(file.change, hunks) for file, hunks in earlier)
        code = sections(code, section("Earlier edits of this change, reviewed already", blocks))
        room -= estimate_tokens(blocks)
        related = ""
        if self.policy.reviews_proposals:
            related = finder.answers(self.files_named_in(group), min(room, _PROPOSAL_TOKENS), until)
        elif effort == "high" and room > LEAST_ROUND_TOKENS:
            names = names_to_trace(self._with_sources(group))
            lookups = [Lookup("references", name) for name in names]
            related = finder.answers(lookups, min(room // 2, _REFERENCE_TOKENS), until)
        question = self._question(
            files, sections(code, related, lens), with_lookups=depth.rounds > 1
        )
        return Opening(question._replace(aside=self.aside(question.paths)), finder, depth)

    def code(self, group: Group, finder: Finder, context_tokens: int = 0) -> str:
        shown = [part.hunks for part in group]
        if context_tokens > 0:
            shown = with_enclosing_functions(self._with_sources(group), context_tokens)
        blocks = []
        for part, hunks in zip(group, shown, strict=True):
            finder.mark_shown(part.file.path, hunks)
            change, is_sequel = (part.file.since or part.file).change, bool(part.file.since)
            blocks.append(
                prompts.file_block(change, hunks, is_whole=part.is_whole, is_sequel=is_sequel)
            )
        return section("Change", "\n".join(blocks))

    def _with_sources(self, group: Group) -> list[tuple[SourceFile | None, Hunks]]:
        return [(p.file.since or self.revision.source(p.file.path), p.hunks) for p in group]

    def shape_of(self, file: ChangedFile) -> str:
        """A digest of all that bears on a file's review, apart from its code and the asides."""
        rules = prompts.rules_section({file.path: self.rules_of(file)})
        conventions = self.policy.conventions.briefing([file.path]).text
        return digest(self._shape, conventions, file.path, rules, file.path in self._reported)

    @cached_property
    def _shape(self) -> str:
        system = prompts.review_system(self._method, "", with_lookups=True)
        checks = prompts.SECOND_LOOK, prompts.VERIFICATION, self.policy.settings.no_filter
        return digest(system, self.intent, *checks)

    @cached_property
    def intent(self) -> str:
        is_scan = self.revision.change.selection.mode == "scan"
        proposals = (
            f"{shown_path(path)}: {as_data(text)}" for path, text in self._proposals.items()
        )
        background, language = self.policy.background, self.policy.settings.language
        return sections(
            f"Write all prose in this language: {as_data(language)}." if language else "",
            prompts.WHOLE_FILES if is_scan else "",
            section("Background, from the author", as_data(background) if background else ""),
            section(
                "The approved plan: report where the change departs from it", "\n".join(proposals)
            ),
        )

    def aside(self, paths: Collection[str]) -> str:
        """Commit messages, other files and what is settled, within a sixteenth of a request."""
        files = {} if self.revision.change.selection.mode == "scan" else self.revision.files
        at = bisect_left(self._nameable, lowest := min(paths, default=""))
        near = self._nameable[max(0, at - _OTHER_FILES) : at + _OTHER_FILES + len(paths)]
        named = [path for path in near if path in files and path not in paths]
        first = bisect_left(named, lowest) - _OTHER_FILES // 2
        listed = named[max(0, min(first, len(named) - _OTHER_FILES)) :][:_OTHER_FILES]
        while len(as_data(listed).encode()) > self._aside_bytes // 2:
            listed.pop()
        more = len(files) - len(files.keys() & paths) - len(listed)
        others = f"Other changed files: {as_data(listed)}" + f" and {more} more" * bool(more)
        aside = "\n".join(filter(None, (self._messages, others if listed or more else "")))
        standing = [one for path in paths for one in self.standing.get(path, ())][:_LISTED_FINDINGS]
        lapsed = [one for path in paths for one in self.lapsed.get(path, ())][:_LISTED_FINDINGS]
        settled = sections(
            section(
                "Reported before these edits: report again what still holds",
                prompts.finding_lines(lapsed),
            ),
            precedents(paths, self._dismissals, self.revision, self._aside_bytes),
            section("Already reported: do not repeat", prompts.finding_lines(standing)),
        )
        return sections(aside, lines_within(settled, self._aside_bytes - len(aside.encode())))

    def files_named_in(self, group: Group) -> list[Lookup]:
        text = "\n".join(row.text for part in group for row in chain(*part.hunks))
        names = dict.fromkeys(word.rstrip(".") for word in re.findall(r"[\w./-]+", text))
        tracked = list(self.revision.change.tree.paths())
        endings = (f"/{name.removeprefix('./')}" for name in names if re.search(r"[./]\w", name))
        found = ([path for path in tracked if f"/{path}".endswith(end)] for end in endings)
        paths = dict.fromkeys(min(some, key=len) for some in found if some)
        return [Lookup("read", path=path) for path in paths if self.revision.visible(path)]

    @cached_property
    def _nameable(self) -> list[str]:
        """Excluded and secret files are only counted."""
        return [
            file.path
            for file in self.revision.files.values()
            if file.skip not in (EXCLUDED, SECRET_FILE)
            and not self.policy.any_version_excludes(file.path)
        ]

    @property
    def _aside_bytes(self) -> int:
        return self.policy.settings.max_tokens // 16 * BYTES_PER_TOKEN

    @cached_property
    def _messages(self) -> str:
        commits = self.revision.change.commits
        untold = [commit for commit in commits if digest(commit.message) not in self.messages_told]
        listed = self._listed(untold[-_COMMITS:] or commits[-1:], _MESSAGE_LENGTH)
        return listed and f"Commit messages: {listed}"

    def _listed(self, commits: Sequence[Commit], length: int) -> str:
        texts = [mask(_TRAILER.sub("", commit.message)).strip() for commit in commits]
        while (
            len((data := as_data([one_line(t, length) for t in texts])).encode())
            > self._aside_bytes // 2
        ):
            length, texts = (length * 3 // 4, texts) if length > 60 else (length, texts[1:])
        return data if texts else ""

    def _room(self, files: Sequence[ChangedFile]) -> int:
        """The tokens that a request about these files has left for their code."""
        limit = self.policy.settings.max_tokens
        return limit - limit // 16 - self._question(files, "").tokens - _SPARE_TOKENS

    def _question(
        self, files: Sequence[ChangedFile], body: str, *, with_lookups: bool = False
    ) -> Question[ReviewReply]:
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
        system = prompts.review_system(
            self._method, self.policy.conventions.briefing(rules).text, with_lookups=with_lookups
        )
        rule_ids = sorted({layered.rule.id for layered in chain(*rules.values())})
        contract = REVIEW if with_lookups else SINGLE_REVIEW
        return Question(contract, system, prompt, "", tuple(rules), tuple(rule_ids))


def _files_of(group: Group) -> list[ChangedFile]:
    return list({part.file.path: part.file for part in group}.values())
