"""Files from the Hugging Face hub. The network is used only for what its cache lacks."""

from pathlib import Path

from iris_voice.core.errors import IrisError


def cached(repository: str, name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(repository, name)
    return Path(found) if isinstance(found, str) else None


def fetch(repository: str, name: str) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    if path := cached(repository, name):
        return path
    try:
        # Offline, this fails at once, where a download would keep trying for half a minute.
        get_hf_file_metadata(hf_hub_url(repository, name))
        return Path(hf_hub_download(repository, name))
    except Exception as error:  # The hub's errors share no base class with those of its HTTP library.
        advice = getattr(error, "strerror", None) or "Check the connection, and the name if you chose it"
        raise IrisError(f"The download from {repository} failed. {advice}.") from error
