"""The database: tables, engine, migrations and packed series. Only services open transactions."""
