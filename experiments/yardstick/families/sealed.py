"""The families that were kept from view while the default method was designed."""

from yardstick.family import Maker

FAMILIES: tuple[Maker, ...] = ()
