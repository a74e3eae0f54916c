"""MLflow's own server, with a front page that starts out on the view that shows our runs.

The UI keeps its view, its columns and its side panel in the browser's storage, and no link sets
them. Without this, every page after the first invites the user to send a trace.
"""

from flask import Response, request
from mlflow.server import app as pages
from mlflow.server.fastapi_app import app

__all__ = ["app"]

SCRIPT = rb"""<script>{
localStorage["mlflow.workflowType_v1"] ??= '"machine_learning"';
localStorage["mlflow.assistant.fab.autoOpenedOnFirstLoad_v1"] ??= "true";
const [, id, query] = location.hash.match(/^#\/experiments\/(\d+)\/runs\?(.*)/) ?? [];
const columns = new URLSearchParams(query).get("selectedColumns");
if (columns) {
  const key = `MLflowLocalStorage-1.1-ExperimentPage-["${id}"]-ReactComponentState`;
  const view = JSON.parse(localStorage[key] ?? "{}");
  localStorage[key] = JSON.stringify({ ...view, selectedColumns: columns.split(",") });
}
}</script>"""


@pages.after_request
def _prepare_browser(response: Response) -> Response:
    if request.path == "/" and response.status_code == 200:
        response.direct_passthrough = False
        response.set_data(response.get_data().replace(b"</head>", SCRIPT + b"</head>", 1))
    return response
