"""Every setting, under the one name that its flag, its key and its variable share."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from reviewlint.core.levels import Effort, FailOn

Format = Literal["text", "json", "sarif", "github", "markdown", "gitlab"]
ReasoningEffort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
Positive = Annotated[int, Meta(ge=1)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]


class AutoDesignReview(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    enabled: bool = False
    trigger_paths: tuple[str, ...] = (
        "**/{migrations,migrate,schema,schemas}/**",
        "*.{sql,proto,graphql,prisma}",
        "schema.*",
        "**/docs/{design,adr,rfc,rfcs}/**",
        "{DESIGN,ARCHITECTURE,design,architecture}.md",
    )
    large_diff_lines: Positive = 500
    large_file_count: Positive = 10
    trigger_message_patterns: tuple[str, ...] = (
        r"\b(refactor|redesign|rewrite|architect|breaking)",
    )
    min_diff_lines: Annotated[int, Meta(ge=0)] = 10
    skip_paths: tuple[str, ...] = (
        "**/{doc,docs,test,tests,__tests__,testdata,fixtures}/**",
        "*.{md,rst}",
        "{test_*,*_test.*,*.test.*,*.spec.*}",
    )
    skip_message_patterns: tuple[str, ...] = (r"^(docs|test|style|chore)(\(.*\))?:",)
    classify_engine: str | None = None
    classify_model: str | None = None
    classify_backup_engine: str | None = None
    classify_backup_model: str | None = None
    design_engine: str | None = None
    design_model: str | None = None


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    engine: str = "builtin"
    model: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    api_key_command: str | None = None
    headers: dict[str, str] = {}
    command: str | None = None
    cache_dir: str | None = None
    config_from: Literal["base", "head"] = "base"

    effort: Effort = "medium"
    reasoning_effort: ReasoningEffort | None = None
    profile: str | None = None
    rule: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    conventions: bool | tuple[str, ...] = True
    convention_tokens: Positive | None = None
    language: Annotated[str, Meta(max_length=40)] | None = None
    background: str | None = None
    background_file: str | None = None
    baseline: str | None = None
    fail_on: FailOn = "high"
    allow_incomplete: bool = False
    require_model: bool = False
    new_suppressions: Literal["show", "gate"] = "show"
    no_filter: bool = False
    no_cache: bool = False
    max_tokens: Annotated[int, Meta(ge=1000)] = 32_000
    budget: Positive = 1_000_000
    max_cost: Annotated[float, Meta(gt=0)] | None = None
    concurrency: Annotated[int, Meta(ge=1, le=256)] | None = None
    timeout: Seconds = 600.0
    deadline: Seconds | None = None
    format: Format = "text"
    audience: Literal["human", "agent"] = "human"
    auto_design_review: AutoDesignReview = AutoDesignReview()


ENGINE_DETAILS = ("model", "base_url", "api_key_env", "api_key_command", "headers")
# A repository sets policy. These say where code goes, or whose policy counts: the user's to set.
USER_ONLY = frozenset(
    {
        "engine",
        *ENGINE_DETAILS,
        "command",
        "cache_dir",
        "config_from",
        *(
            f"auto_design_review.{name}"
            for name in AutoDesignReview.__struct_fields__
            if name.endswith(("_engine", "_model"))
        ),
    }
)
