"""Hugging Face: `hf:owner/name`, or `hf:owner/name@revision`."""

import json
import re
from typing import Any

from rotcore.errors import DownloadError, RotcoreError
from rotcore.formats import File, safetensors
from rotcore.formats.files import Stream, blaming
from rotcore.limits import MB
from rotcore.sources.about import About
from rotcore.sources.remote import TIMEOUT_SECONDS, remote_file

PREFIX = "hf:"
NAME = re.compile(
    r"hf:(?P<repo>(\w[\w.-]{0,95}/)?\w[\w.-]{0,95})(@(?P<revision>\w[\w.-]{0,95}))?", re.ASCII
)
INDEX = "model.safetensors.index.json"


def _parts(name: str) -> tuple[str, str | None]:
    if not (match := NAME.fullmatch(name)):
        raise RotcoreError(f"A Hugging Face model is written hf:owner/name, not {name!r}.")
    return match["repo"], match["revision"]


def about(name: str) -> About:
    repo, _ = _parts(name)
    return About(name, repo, f"The token embeddings of huggingface.co/{repo}", "see its model card")


def is_pinned(name: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{40}", _parts(name)[1] or ""))


def _info(name: str, send_token: bool) -> Any:
    from huggingface_hub import model_info

    repo, revision = _parts(name)
    try:
        return model_info(
            repo, revision=revision, timeout=TIMEOUT_SECONDS, token=_token(send_token)
        )
    except Exception as error:  # the client's HTTP library, and so its errors, vary by version
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"it answered {status}" if status else "it cannot be reached"
        raise DownloadError(
            f"Could not look up {name} at huggingface.co: {cause}. "
            "Check the name, and that the model is public."
        ) from error


def _token(send: bool) -> bool | None:
    return None if send else False  # None sends the person's own token, if they have one


def pin(name: str, send_token: bool) -> str:
    return name if is_pinned(name) else f"{PREFIX}{_parts(name)[0]}@{_info(name, send_token).sha}"


def files(name: str, send_token: bool) -> list[File]:
    """The shard that holds the embedding table, and the tokenizer."""
    from huggingface_hub import hf_hub_url
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    repo, revision = _parts(name)
    headers = build_hf_headers(token=_token(send_token))
    listed = {sibling.rfilename for sibling in _info(name, send_token).siblings or ()}

    def file(path: str) -> File:
        if path not in listed:
            raise DownloadError(f"{repo} has no {path}, which rotcore needs. Try another model.")
        return remote_file(hf_hub_url(repo, path, revision=revision), headers)

    shard = "model.safetensors"
    if shard not in listed and INDEX in listed:
        index = file(INDEX)
        with Stream(index) as stream, blaming(index, "an index of shards"):
            shards = json.loads(stream.take(32 * MB))["weight_map"]
            shard = str(shards[safetensors.table_name(shards) or min(shards)])
    return [file(shard), file("tokenizer.json")]
