"""Draws a lit, textured mesh on OpenGL without a display."""

import os
from functools import cache, lru_cache

import cv2
import moderngl
import numpy as np
from numpy.typing import NDArray

# Light is worked out at the vertices: on a software renderer the pixels are what costs.
_VERTEX = """#version 330
in vec3 position; in vec3 normal; in vec2 uv;
uniform mat4 head; uniform mat4 body; uniform mat4 lens;
uniform vec3 towards_light; uniform vec3 direct; uniform vec3 ambient;
out vec2 at; out vec3 light;
void main() {
    float on_head = smoothstep(-165.0, -105.0, position.y + 0.45 * min(position.z, 0.0) + 25.0);
    vec4 p = vec4(position, 1.0);
    gl_Position = lens * mix(body * p, head * p, on_head);
    vec3 n = normalize(mat3(head) * normal);
    light = ambient * (0.8 + 0.2 * n.z) + direct * max(0.0, 0.85 * dot(n, towards_light) + 0.15);
    at = uv;
}"""
_FRAGMENT = """#version 330
in vec2 at; in vec3 light; uniform sampler2D colours; out vec4 colour;
void main() { colour = vec4(texture(colours, at).rgb * light, 1.0); }"""


@cache
def _program() -> moderngl.Program:
    # Mesa's worker threads cost more than they save on pictures this small.
    os.environ.setdefault("LP_NUM_THREADS", "0")
    context = moderngl.create_context(standalone=True, backend="egl")  # type: ignore[arg-type]
    context.gc_mode = "auto"
    context.enable(context.DEPTH_TEST | context.CULL_FACE)
    context.front_face = "cw"  # rows are drawn top first, which mirrors the winding
    return context.program(vertex_shader=_VERTEX, fragment_shader=_FRAGMENT)


@lru_cache(maxsize=2)
def _canvas(size_px: tuple[int, int]) -> moderngl.Framebuffer:
    return _program().ctx.simple_framebuffer(size_px)


def begin(size_px: tuple[int, int], colour: tuple[float, ...]) -> None:
    """Start a picture, transparent but tinted, so that edges blend toward `colour`."""
    canvas = _canvas((-(-size_px[0] // 512) * 512, -(-size_px[1] // 512) * 512))
    canvas.use()
    canvas.viewport = (0, 0, *size_px)
    canvas.clear(*colour, 0.0, viewport=canvas.viewport)


def finish() -> NDArray[np.uint8]:
    """The picture drawn since `begin`, with alpha."""
    canvas = _program().ctx.fbo
    picture = np.empty((canvas.viewport[3], canvas.viewport[2], 4), np.uint8)
    canvas.read_into(picture, canvas.viewport, components=4)
    return picture


class Model:
    """Triangles and their texture. A vertex is a position, a normal and a texture coordinate."""

    def __init__(self, count: int, triangles: NDArray, texture: NDArray) -> None:
        context = _program().ctx
        self._vertices = context.buffer(reserve=count * 32, dynamic=True)
        self._array = context.vertex_array(
            _program(),
            [(self._vertices, "3f 3f 2f", "position", "normal", "uv")],
            context.buffer(triangles.astype(np.int32)),
        )
        rgba = cv2.cvtColor(texture, cv2.COLOR_BGR2BGRA)
        self._texture = context.texture((texture.shape[1], texture.shape[0]), 4, rgba)
        self._texture.repeat_x = self._texture.repeat_y = False

    def draw(self, vertices: NDArray[np.float32], triangles: int, **uniforms: NDArray) -> None:
        """Draw the first `triangles` of the model."""
        for name, value in uniforms.items():
            _program()[name].write(np.asarray(value, np.float32).T.tobytes())  # type: ignore[union-attr]
        self._vertices.write(vertices)
        self._texture.use()
        self._array.render(vertices=3 * triangles)
