"""afterword. The stable interface is the command; of this package, only the names in `__all__`."""

__version__ = "0.3.0"
__all__ = ["__version__"]
