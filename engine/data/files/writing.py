"""A layer as a file again, in a format that reads back to the same."""

import json
from io import BytesIO

from districtlens.data.files.layer import Layer


def layer_file(layer: Layer) -> tuple[str, bytes]:
    """The file's ending, and its bytes."""
    table = layer.table
    if layer.edges is not None:
        nodes = table.astype(object).where(table.notna(), None).to_dict("records")
        links = [{"source": nodes[a]["id"], "target": nodes[b]["id"]} for a, b in layer.edges]
        return ".json", json.dumps({"nodes": nodes, "links": links}, default=str).encode()
    if layer.semicolons:  # they tell how its numbers are written
        return ".csv", table.to_csv(sep=";", index=False).encode()
    if layer.shapes is not None:
        from geopandas import GeoDataFrame

        table = GeoDataFrame(table, geometry=layer.shapes, crs=layer.crs)
    table.to_parquet(written := BytesIO(), index=False)
    return ".parquet", written.getvalue()
