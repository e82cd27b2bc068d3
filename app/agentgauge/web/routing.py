"""Joins routers."""

from fastapi import APIRouter


def joined(*routers: APIRouter) -> APIRouter:
    """Make one router of their routes, in order. With `include_router`, FastAPI would analyse each route again."""
    return APIRouter(routes=[route for router in routers for route in router.routes])
