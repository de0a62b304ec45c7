#!/usr/bin/env python3
"""Runs `meshclip bench`, gives other clippers the same work, and prints both side by side.

    pip install numpy matplotlib meshlib manifold3d vtk
    cargo build --release
    benches/peers.py [--triangles N]... [--chart docs/images/performance.png]

The workloads mirror src/bin/meshclip/bench/workloads.rs. Every peer caps, and leaves its input usable.
"""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from clippers import PEERS, Array, Peer

PLANE = np.array([[0.1, 0.05, 1.0, 0.03]])
BOX = np.array([[15.3, 12.2, 6.1], [53.8, 42.4, 20.2]])

# A label, our milliseconds, and each peer's.
Row = tuple[str, float, dict[str, float]]


def ring(triangles: int) -> tuple[Array, Array]:
    """The same solid as `Mesh::ring`."""
    across = round((triangles / 4) ** 0.5)
    number = np.arange(2 * across * across)
    u, v = np.pi * (number // across) / across, 2 * np.pi * (number % across) / across
    radius = 0.4 + 0.06 * np.sin(9 * u) * np.sin(7 * v) + 0.02 * np.sin(31 * u + 17 * v)
    flat = (1 + radius * np.cos(v)) * np.exp(1j * u)
    grid = number.reshape(2 * across, across)
    quads = np.dstack([np.roll(grid, shift, (0, 1)) for shift in [(0, 0), (-1, 0), (-1, -1), (0, -1)]])
    points = np.column_stack([flat.real, flat.imag, radius * np.sin(v)])
    return points.astype(np.float32), quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3).astype(np.int32)


def frustum() -> Array:
    eye = np.array([2.2, 0.3, 1.1])
    back = eye / np.linalg.norm(eye)
    right = np.array([-back[1], back[0], 0]) / np.hypot(back[0], back[1])
    h = np.tan(np.radians(15))
    w = h * 16 / 9
    seen = np.array([[1, 0, -w, 0], [-1, 0, -w, 0], [0, 1, -h, 0], [0, -1, -h, 0], [0, 0, -1, -1.3], [0, 0, 1, 3.2]])
    normals = seen[:, :3] @ np.array([right, np.cross(back, right), back])
    return np.column_stack([normals, seen[:, 3] - normals @ eye])


def milliseconds(work: Callable[[], object]) -> float:
    """The median of as many runs as fit in two seconds, up to eleven. The first counts only if it is alone."""
    times: list[float] = []
    while len(times) < 12 and sum(times) < 2:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[len(times) > 1 :])


def crossed_parts() -> Iterator[tuple[Array, Array, Array]]:
    """Each part that the section box crosses, with only the planes that cross it."""
    points, faces = ring(1000)
    planes = np.block([[np.eye(3), -BOX[0, :, None]], [-np.eye(3), BOX[1, :, None]]])
    for i in range(5000):
        stretch, place = [1, 1 - i % 71 / 200, 1 + i % 73 / 50], [i % 25, i // 25 % 20, i // 500]
        part = points * stretch + 3 * np.array(place)
        is_inside = part @ planes[:, :3].T + planes[:, 3] > 0
        if is_inside.any(0).all() and not is_inside.all():
            yield part.astype(np.float32), faces, planes[~is_inside.all(0)]


def work_for(peer: Peer, row: dict[str, Any]) -> Callable[[], object] | None:
    """What `peer` must do to match one of our rows, with its meshes built beforehand where ours are."""
    if row["cut"] == "section box":
        parts = [(peer.build(points, faces), planes) for points, faces, planes in crossed_parts()]
        return lambda: [peer.clip(part, planes) for part, planes in parts]
    points, faces = ring(10_000 if row["mode"] == "batch" else row["triangles"])
    planes = frustum() if row["cut"] == "frustum" else PLANE
    if row["mode"] in ("one-shot", "rewritten"):
        return lambda: peer.clip(peer.build(points, faces), planes)
    mesh = peer.build(points, faces)
    if row["mode"] == "batch":
        return lambda: [peer.clip(mesh, PLANE - [0, 0, 0, 2.3e-4 * i]) for i in range(1000)]
    if row["mode"] == "sections":
        heights = np.linspace(points[:, 2].min(), points[:, 2].max(), 1001)[1::2].tolist()
        section = peer.section
        return None if section is None else lambda: [section(mesh, height) for height in heights]
    return lambda: peer.clip(mesh, planes)


def library_rows(program: str, options: list[str]) -> Iterator[Row]:
    for row in json.loads(subprocess.check_output([program, "bench", "--json", *options])):
        times = {name: milliseconds(work) for name, peer in PEERS.items() if (work := work_for(peer, row))}
        yield f"{row['mode']}, {row['cut']}, {row['triangles']:,}", row["median_ms"], times


def file_rows(program: str) -> Iterator[Row]:
    """Load, cut and save. Our time includes starting the program and opening the device; theirs is in process."""
    maker = PEERS["meshlib"]
    assert maker.save
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("stl", "ply"):
            source, target = str(Path(folder, f"ring.{kind}")), str(Path(folder, f"cut.{kind}"))
            maker.save(maker.build(*ring(1_000_000)), source)
            command = [program, "clip", source, "--plane", ",".join(map(str, PLANE[0])), "-o", target]
            ours = milliseconds(partial(subprocess.run, command, check=True, capture_output=True))
            able = {name: peer for name, peer in PEERS.items() if peer.load}
            times = {
                name: milliseconds(partial(peer.file_to_file, source, PLANE, target)) for name, peer in able.items()
            }
            yield f"file to file, {kind.upper()}, 1,000,000", ours, times


def draw_chart(rows: list[Row], path: str) -> None:
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(8, 1 + 0.27 * len(rows)), layout="constrained")
    bars = axes.barh([label for label, _, _ in rows], [min(times.values()) / ours for _, ours, times in rows])
    axes.bar_label(bars, fmt=" %.1f×")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.margins(x=0.1, y=0.01)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("times as fast as the fastest peer")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--program", default="target/release/meshclip")
    parser.add_argument("--triangles", action="append", default=[], help="one more size of ring")
    parser.add_argument("--chart", help="where to draw the ratios")
    args = parser.parse_args()

    print("Peers:", ", ".join(f"{name} {version(name)}" for name in PEERS), end="\n\n")
    print(
        "| Mode, cut, triangles | meshclip, ms | Fastest peer, ms | Peer | Ratio |\n| --- | ---: | ---: | --- | ---: |"
    )
    sources = [library_rows(args.program, []), file_rows(args.program)]
    sources += [library_rows(args.program, ["--triangles", size]) for size in args.triangles]
    rows = []
    for label, ours, times in (row for source in sources for row in source):
        best = min(times, key=times.__getitem__)
        print(f"| {label} | {ours:.2f} | {times[best]:.2f} | {best} | {times[best] / ours:.1f} |", flush=True)
        rows.append((label, ours, times))
    if args.chart:
        draw_chart(rows, args.chart)


if __name__ == "__main__":
    main()
