"""The families by name. All are synthetic and seeded, and each has one instance."""

from yardstick.families import orders, pbo, rule_strings, simulators, tables
from yardstick.family import Maker

OPEN: dict[str, Maker] = {
    maker.__name__: maker
    for module in (tables, pbo, orders, rule_strings, simulators)
    for maker in module.FAMILIES
}


def unseal() -> dict[str, Maker]:
    """Those that were kept from view while the default method was designed."""
    from yardstick.families.sealed import FAMILIES

    return {maker.__name__: maker for maker in FAMILIES}
