"""Change settings from a program: show them without secrets, check changes, edit the files."""

import json
import os
import re
from collections.abc import Collection, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import SecretStr, ValidationError

from utils.config import Config, Section
from utils.config_file import (
    ENVIRONMENT,
    TOP_LEVEL_ALIASES,
    config_from,
    nested,
    read_config,
    secret_settings,
    setting_names,
    values_set,
)
from utils.errors import StoreError, UsageError
from utils.home import write_atomically
from utils.json_edit import has_member, with_member
from utils.secret_files import read_secret, write_secret
from utils.text import one_line, shorten

HIDDEN = "********"
_LOGIN = re.compile(r"(?<=://).*(?=@)")
_QUERY = re.compile(r"(?<=\?).+")


class BadSettings(UsageError):
    """The reason for each key that is refused. Those `unproven` may only be down for now."""

    def __init__(self, reasons: Mapping[str, str], unproven: Collection[str] = ()) -> None:
        super().__init__(" ".join(f"{key}: {reason}" for key, reason in reasons.items()))
        self.reasons, self.unproven = reasons, unproven


def shown(config: Config) -> dict[str, Any]:
    """The settings in the file's shape, with HIDDEN for each secret and each login in a URL."""
    return nested({key: _masked(_value(config, key)) for key in setting_names()})


def variable_for(key: str) -> str | None:
    """The environment variable that is overruling the file on this key, if any."""
    return next((name for name, k in ENVIRONMENT.items() if k == key and os.getenv(name)), None)


def update(config: Config, sent: Mapping[str, Any]) -> Config:
    """Check what differs from `shown`, save that, and return the result.

    Null and "" restore a default. Raises UsageError or StoreError, and then nothing has changed.
    """
    updated, changes = proposed(config, sent)
    if not changes:
        return config
    # Judged by the checked value, as an address may have been typed without its scheme.
    secret = {key for key in changes if HIDDEN in json.dumps(_masked(_value(updated, key)))}
    _save(config.home, _file(config), changes, secret)
    return updated


def proposed(config: Config, sent: Mapping[str, Any]) -> tuple[Config, dict[str, Any]]:
    """What `update` would save, and the changes as they were sent. Raises UsageError."""
    changes = _changes(config, sent)
    values = {key: _value(config, key) for key in setting_names()} | changes
    given = nested({key: value for key, value in values.items() if value is not None})
    try:
        updated = Config.model_validate({**given, "home": config.home, "file": _file(config)})
    except ValidationError as error:
        # Pydantic's own text repeats the input, which may be a secret.
        raise BadSettings(dict(map(_describe, error.errors()))) from None
    _keep_keys_in_place(config, updated, changes)
    return updated, changes


def _file(config: Config) -> Path:
    return config.file or config.home / "config.json"


def _keep_keys_in_place(old: Config, new: Config, changes: Mapping[str, Any]) -> None:
    """Whoever may not read a key must not be able to have it sent to a server of their own."""
    for key in (key for key in setting_names() if isinstance(_value(new, key), SecretStr)):
        setting, address = _destination(new, key)
        if key not in changes and address and address != _destination(old, key)[1]:
            variable = variable_for(key)
            cure = (
                f"It is set by {variable}, so change the address in the file."
                if variable
                else "Type the key again with the new address, or clear it."
            )
            raise BadSettings({setting: f"the new address would be sent {key}. {cure}"})


def _destination(config: Config, key: str) -> tuple[str, str | None]:
    """The setting that can change where a key is sent, and its value."""
    if key == "openai.api_key":
        return "openai.base_url", config.openai.base_url
    service: Any = key.rpartition(".")[2].removesuffix("_api_key")
    return f"search.endpoints.{service}", config.search.endpoints.get(service)


def _changes(config: Config, sent: Mapping[str, Any]) -> dict[str, Any]:
    known, changes = setting_names(), {}
    for name, given in sent.items():
        is_section = isinstance(getattr(Config(home=config.home), name, None), Section)
        if is_section and not isinstance(given, dict):
            raise UsageError(f"{name}: should be a section in {{ }}.")
        pairs = {f"{name}.{k}": v for k, v in given.items()} if is_section else {name: given}
        for key, value in pairs.items():
            if key not in known:
                raise UsageError(f"There is no setting {shorten(key, 60)!r}.")
            present = _value(config, key)
            value = None if value == "" else value
            if value == _masked(present) and isinstance(value, bool) == isinstance(present, bool):
                continue
            if key == "format_version":
                raise UsageError("format_version: cannot be changed.")
            if variable := variable_for(key):
                raise UsageError(f"{key}: is set by {variable}, which overrules the file.")
            changes[key] = _unmasked(key, value, present)
    return changes


def _value(config: Config, key: str) -> Any:
    return reduce(getattr, key.split("."), config)


def _masked(value: Any) -> Any:
    if isinstance(value, SecretStr):
        return HIDDEN
    if isinstance(value, dict):
        return {name: _masked(each) for name, each in value.items()}
    if isinstance(value, str) and "://" in value:
        return _QUERY.sub(HIDDEN, _LOGIN.sub(HIDDEN, value))
    return list(value) if isinstance(value, tuple) else value


def _unmasked(key: str, value: Any, present: Any) -> Any:
    if isinstance(value, dict) and isinstance(present, dict):
        return {name: _unmasked(key, each, present.get(name)) for name, each in value.items()}
    if isinstance(value, str) and HIDDEN in value:
        if value != _masked(present):  # A login must not follow an address to another host.
            raise BadSettings({key: f"type the hidden part again in place of {HIDDEN}."})
        return present
    return value


def _describe(problem: Any) -> tuple[str, str]:
    key = one_line(".".join(str(part) for part in problem["loc"] if part != "[key]"))
    is_pydantics = problem["type"] != "value_error"
    if is_pydantics and key in setting_names() and (wanted := _number_wanted(key)):
        return key, wanted
    return key, f"{re.sub(r'^(Value error, |Input |String )', '', problem['msg'])}."


def _number_wanted(key: str) -> str | None:
    """What a setting takes, if that is a number."""
    section, _, name = key.rpartition(".")
    model = type(Config.model_fields[section].default) if section else Config
    spec = model.model_json_schema()["properties"][name]
    rule = spec.get("anyOf", [spec])[0]
    if not (kind := {"integer": "a whole number", "number": "a number"}.get(rule.get("type"))):
        return None
    words = {"minimum": "from", "exclusiveMinimum": "above", "maximum": "to"}
    bounds = "".join(f" {word} {rule[bound]}" for bound, word in words.items() if bound in rule)
    example = spec.get("default") or rule.get("minimum", 1)
    return f"should be {kind}{bounds}, such as {example}."


def _save(home: Path, path: Path, changes: Mapping[str, Any], secret: set[str]) -> None:
    """Put each value into one of the two files, and take its old one out of the other."""
    secrets = secret_settings(home, path)
    old = {path: read_config(path) if path.exists() else "", secrets: read_secret(secrets)}
    new = dict(old)
    for file, text in old.items():
        was_set = values_set(text, file, [])  # Raises if it was broken by hand since it was read.
        for key, value in changes.items():
            if file == (secrets if key in secret else path):
                new[file] = _with_setting(new[file], key, value)
            elif key in was_set:
                new[file] = _with_setting(new[file], key, None)
    config_from(new, home)  # The next start must be able to read them, whatever else has changed.

    if new[secrets] != old[secrets]:
        write_secret(secrets, new[secrets])
    try:
        if new[path] != old[path]:
            write_atomically(path.resolve(), new[path])  # A symbolic link stays one.
    except StoreError:
        if new[secrets] != old[secrets]:  # Or the new key would go to the old address.
            write_secret(secrets, old[secrets])
        raise


def _with_setting(text: str, key: str, value: Any) -> str:
    aliases = [alias for alias, meant in TOP_LEVEL_ALIASES.items() if meant == key]
    for other in (*aliases, key):  # Left as they were, these could overrule the change.
        if has_member(text, other):
            text = with_member(text, [other], json.dumps(value))
    return with_member(text, key.split("."), json.dumps(value))
