"""The variables that each model provider needs, for programs that can talk to many."""

import re

AWS = ("AWS_*",)
GOOGLE_CLOUD = ("GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_*", "CLOUDSDK_CONFIG")

# By the start of a provider's id.
_VARIABLES = {
    "anthropic": ("ANTHROPIC_*",),
    "azure": ("AZURE_OPENAI_*", "AZURE_API_KEY", "AZURE_RESOURCE_NAME"),
    "cerebras": ("CEREBRAS_API_KEY",),
    "deepseek": ("DEEPSEEK_API_KEY",),
    "fireworks": ("FIREWORKS_API_KEY",),
    "google": ("GEMINI_API_KEY", "GOOGLE_*API_KEY", "GOOGLE_VERTEX_*", *GOOGLE_CLOUD),
    "groq": ("GROQ_API_KEY",),
    "kimi": ("KIMI_API_KEY",),
    "minimax": ("MINIMAX_*API_KEY",),
    "mistral": ("MISTRAL_API_KEY",),
    "moonshot": ("MOONSHOT_API_KEY",),
    "openai": ("OPENAI_*",),
    "opencode": ("OPENCODE_API_KEY",),
    "openrouter": ("OPENROUTER_API_KEY",),
    "together": ("TOGETHER_API_KEY",),
    "vercel": ("AI_GATEWAY_API_KEY",),
    "xai": ("XAI_API_KEY",),
    "zai": ("ZAI_*API_KEY", "ZHIPU_API_KEY"),
}
# These open much more than a model, so they are passed on only when their provider is named.
_BROAD_VARIABLES = {
    "amazon-bedrock": AWS,
    "cloudflare": ("CLOUDFLARE_*",),
    "huggingface": ("HF_TOKEN",),
}


def provider_variables(model: str | None) -> list[str]:
    """Patterns for the provider of a `provider/model` id. With none, for any usual provider."""
    provider, slash, _ = (model or "").partition("/")
    if not slash:
        return [pattern for patterns in _VARIABLES.values() for pattern in patterns]
    for prefix, patterns in (_VARIABLES | _BROAD_VARIABLES).items():
        if provider.startswith(prefix):
            return list(patterns)
    return [re.sub(r"\W", "_", provider) + "_API_KEY"]
