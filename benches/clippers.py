"""Other clippers behind one interface. A plane is a row (a, b, c, d) that keeps ax + by + cz + d >= 0."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import manifold3d
import numpy as np
import vtk
from meshlib import mrmeshnumpy, mrmeshpy
from numpy.typing import NDArray
from vtk.util import numpy_support

Array = NDArray[Any]


@dataclass
class Peer:
    build: Callable[[Array, Array], Any]
    clip: Callable[[Any, Array], Any]
    section: Callable[[Any, float], Any] | None = None
    load: Callable[[str], Any] | None = None
    save: Callable[[Any, str], object] | None = None

    def file_to_file(self, source: str, planes: Array, target: str) -> None:
        assert self.load and self.save
        self.save(self.clip(self.load(source), planes), target)


def unit_planes(planes: Array) -> Iterator[tuple[list[float], float]]:
    """Each plane's unit normal, and its distance from the origin along that."""
    for *normal, offset in (planes / np.linalg.norm(planes[:, :3], axis=1, keepdims=True)).tolist():
        yield normal, -offset


def meshlib_clip(source: Any, planes: Array) -> Any:
    mesh = mrmeshpy.Mesh(source)
    for normal, distance in unit_planes(planes):
        settings, found = mrmeshpy.TrimWithPlaneParams(), mrmeshpy.TrimOptionalOutput()
        settings.plane = mrmeshpy.Plane3f(mrmeshpy.Vector3f(*normal), distance)
        found.outCutContours = rims = mrmeshpy.std_vector_std_vector_Id_EdgeTag()
        mrmeshpy.trimWithPlane(mesh, settings, found)
        # It refuses to cap a few of the section box's parts. Leaving those open only flatters its time.
        with suppress(RuntimeError):
            mrmeshpy.fillContours2D(mesh, mrmeshpy.std_vector_Id_EdgeTag([rim[0].sym() for rim in rims]))
    return mesh


def manifold_clip(solid: Any, planes: Array) -> Any:
    for normal, distance in unit_planes(planes):
        solid = solid.trim_by_plane(normal, distance)
    # Nothing is computed until something is asked.
    solid.status()
    return solid


def vtk_build(points: Array, faces: Array) -> Any:
    places, cells = vtk.vtkPoints(), vtk.vtkCellArray()
    places.SetData(numpy_support.numpy_to_vtk(points, deep=True))
    cells.SetData(3, numpy_support.numpy_to_vtk(faces.ravel(), deep=True, array_type=vtk.VTK_ID_TYPE))
    return vtk.vtkPolyData(points=places, polys=cells)


def vtk_output(step: Any) -> Any:
    step.Update()
    return step.GetOutput()


def vtk_clip(mesh: Any, planes: Array) -> Any:
    # With three or more planes in one filter, its result is not closed.
    for normal, distance in unit_planes(planes):
        one = vtk.vtkPlaneCollection()
        one.AddItem(vtk.vtkPlane(normal=normal, origin=[distance * x for x in normal]))
        mesh = vtk_output(vtk.vtkClipClosedSurface(clipping_planes=one, input_data=mesh))
    return mesh


def vtk_load(path: str) -> Any:
    return vtk_output((vtk.vtkSTLReader if path.endswith(".stl") else vtk.vtkPLYReader)(file_name=path))


def vtk_save(mesh: Any, path: str) -> None:
    writer = (vtk.vtkSTLWriter if path.endswith(".stl") else vtk.vtkPLYWriter)(file_name=path)
    writer.SetFileTypeToBinary()
    writer.SetInputData(mesh)
    writer.Write()


vtk.vtkSMPTools().SetBackend("STDThread")
vtk.vtkObject.GlobalWarningDisplayOff()

# By the names of their packages.
PEERS = {
    "meshlib": Peer(
        lambda points, faces: mrmeshnumpy.meshFromFacesVerts(faces, points),
        meshlib_clip,
        mrmeshpy.extractXYPlaneSections,
        mrmeshpy.loadMesh,
        mrmeshpy.saveMesh,
    ),
    "manifold3d": Peer(
        lambda points, faces: manifold3d.Manifold(manifold3d.Mesh(points, faces.astype(np.uint32))),
        manifold_clip,
        manifold3d.Manifold.slice,
    ),
    "vtk": Peer(vtk_build, vtk_clip, None, vtk_load, vtk_save),
}
