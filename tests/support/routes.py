"""Every route of an app: its own, and those behind its doors."""

from agentgauge.server import API, MLFLOW, PAGES


def served(app):
    """Pairs of a method and a path."""
    routes = [("", route) for route in app.routes if hasattr(route, "methods")]
    routes += [(door.prefix, route) for door in (MLFLOW, API, PAGES) for route in door.routes()]
    return {(method, prefix + route.path_format) for prefix, route in routes for method in route.methods}
