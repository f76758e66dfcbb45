"""A module for each family of jobs. Each has a list named JOBS."""

import importlib
import pkgutil

from bench.race import Job


def all_jobs() -> list[Job]:
    families = [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    return [job for family in families for job in family.JOBS]
