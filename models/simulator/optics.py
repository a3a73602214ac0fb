"""What light, lens and sensor do to a clean picture."""

import cv2
import numpy as np
from numpy.random import Generator

from models.arrays import Image
from models.simulator.paint import clouds


def lighting(rng: Generator, size: tuple[int, int], strength: float = 1.0) -> Image:
    """A gain for each pixel and colour: exposure, a colour cast and uneven lamps."""
    exposure = 1 + strength * rng.uniform(-0.45, 0.15)
    cast = 1 + strength * (rng.normal(0, 0.06) * np.array([1, 0, -1]) + rng.normal(0, 0.025, 3))
    uneven = 1 + strength * rng.uniform(0, 0.12) * clouds(rng, size, 3)
    gain: Image = (uneven[..., None] * cast * exposure).astype(np.float32)
    return gain


def degrade(rng: Generator, image: Image) -> Image:
    """The picture with random lighting, glare, blur, sharpening, noise and JPEG loss."""
    size = (image.shape[1], image.shape[0])
    light = image * lighting(rng, size)
    if rng.random() < 0.25:  # Glare lifts the blacks.
        glare = np.clip(clouds(rng, size, 4) * 0.2 + rng.uniform(-0.1, 0.25), 0, 0.5)[..., None]
        light += glare * (230 - light)
    grey = cv2.cvtColor(light, cv2.COLOR_BGR2GRAY)[..., None]
    light = grey + (light - grey) * np.float32(rng.uniform(0.65, 1.25))
    light = 255 * (np.clip(light, 0, 255) / 255) ** np.float32(rng.uniform(0.75, 1.35))
    if rng.random() < 0.6:
        light = cv2.GaussianBlur(light, (0, 0), rng.uniform(0.3, 0.9), sigmaY=rng.uniform(0.3, 0.9))
    if rng.random() < 0.25:  # Phones sharpen.
        light += (light - cv2.GaussianBlur(light, (0, 0), 1.2)) * np.float32(rng.uniform(0.3, 1.2))
    light += rng.standard_normal(light.shape, np.float32) * np.float32(rng.exponential(2.5))
    picture: Image = np.clip(light, 0, 255).astype(np.uint8)
    if rng.random() < 0.3:
        return picture
    _, packed = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 95))])
    unpacked = cv2.imdecode(packed, cv2.IMREAD_COLOR)
    assert unpacked is not None
    return unpacked
