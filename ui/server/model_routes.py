"""The state of the chosen model, the others that there are, and downloading."""

from fastapi import APIRouter
from pydantic import BaseModel

from tools.models.catalog import on_ollama, on_openai
from ui.server.model_watch import ModelState, ModelWatch
from ui.server.workshop import Workshop
from utils.errors import ModelError


class Models(BaseModel):
    """Names for the model settings. `problems` say why some are missing or not used."""

    names: list[str] = []
    problems: list[str] = []


def model_routes(workshop: Workshop, watch: ModelWatch) -> APIRouter:
    """The routes under /api/model and /api/models."""
    router = APIRouter(tags=["Settings"])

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
