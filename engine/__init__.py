"""The analysis engine. Data flows files → geography → inputs → sampling → measures → analysis."""
