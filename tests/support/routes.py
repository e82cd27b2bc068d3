"""Every route of an app, in the order in which a request tries them."""

from fastapi.routing import iter_route_contexts

from agentgauge.server import API, MLFLOW, PAGES

ROUTERS = {"/mlflow": MLFLOW, "/api/v1": API, "": PAGES}


def served(app):
    """The method and the path of each route that the app serves."""
    routes = [("", route) for route in app.routes if hasattr(route, "methods")]
    routes += [
        (prefix, route) for prefix, router in ROUTERS.items() for route in iter_route_contexts(router.routes)
    ]
    return {(method, prefix + route.path_format) for prefix, route in routes for method in route.methods}
