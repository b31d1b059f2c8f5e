"""Read and change the settings, and see to the model."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel

from tools.models.catalog import on_ollama, on_openai
from ui.server.model_watch import ModelState, ModelWatch
from ui.server.settings_trial import try_out
from ui.server.workshop import Workshop
from utils.config import Config
from utils.config_file import setting_names
from utils.config_update import proposed, shown, variable_for
from utils.errors import ModelError


class Setting(BaseModel):
    """One key. `type` is JSON's. `variable` is set if the environment overrules the file."""

    key: str
    type: str
    choices: list[str]
    secret: bool
    variable: str | None


class Models(BaseModel):
    """Names for the model settings. `problems` say why some are missing or not used."""

    names: list[str] = []
    problems: list[str] = []


def settings_routes(workshop: Workshop, watch: ModelWatch) -> APIRouter:
    """The routes under /api/settings, /api/models and /api/model."""
    router = APIRouter(tags=["Settings"])

    @router.get("/api/settings")
    def read_the_settings() -> dict[str, Any]:
        """In the shape of config.json. Secrets and logins in addresses read `********`."""
        return shown(workshop.parts.config)

    @router.put("/api/settings")
    def change_settings(
        settings: dict[str, Any],
        test: Annotated[bool, Query(description="Try each changed model and address")] = False,
        keep: Annotated[tuple[str, ...], Query(description="Keys to save though unproven")] = (),
    ) -> dict[str, Any]:
        """Send all or some. What is left out or still hidden is kept; null restores a default.

        A refusal saves nothing. It has `reasons` by key, and names as `unproven` the keys whose
        server may only be down.
        """
        if test:
            try_out(
                *proposed(workshop.parts.config, settings), keep, workshop.selection.now().use_web
            )
        return shown(workshop.change(settings))

    @router.get("/api/settings/keys")
    def describe_the_settings() -> list[Setting]:
        """What a form needs to know of each key."""
        schema = Config.model_json_schema()
        return [_setting(schema, key) for key in setting_names() if key != "format_version"]

    @router.get("/api/models")
    def list_the_models() -> Models:
        """The chat models that are installed, and that the privacy mode allows."""
        models = Models()
        for names_on in (on_ollama, on_openai):
            try:
                models.names += sorted(names_on(workshop.parts.config))
            except ModelError as error:
                models.problems.append(f"Not all models can be listed. {error}")
        if not workshop.parts.wants_model:
            models.problems.append("No model is used, as the server was started with `--no-model`.")
        return models

    @router.get("/api/model")
    def check_the_model() -> ModelState:
        """Whether the chosen model can be used. Answers within two seconds."""
        return watch.state(patience=2)

    @router.post("/api/model/download", status_code=204)
    def download_the_model() -> None:
        """Has Ollama fetch the chosen model, if it is missing. /api/model tells how far it is."""
        watch.download()

    @router.delete("/api/model/download", status_code=204)
    def stop_the_download() -> None:
        """A later download goes on from where this one stood."""
        watch.stop_download()

    return router


def _setting(schema: dict[str, Any], key: str) -> Setting:
    section, _, name = key.rpartition(".")
    if section:
        schema = schema["$defs"][schema["properties"][section]["$ref"].rpartition("/")[2]]
    spec = schema["properties"][name]
    spec = spec.get("anyOf", [spec])[0]
    return Setting(
        key=key,
        type=spec["type"],
        choices=spec.get("enum", []),
        secret=spec.get("writeOnly", False),
        variable=variable_for(key),
    )
