"""Problems by methods by seeds, run in parallel and compared."""
