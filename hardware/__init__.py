"""Cameras, recordings, video files, photos and the table's signals. Internal to Tenkame."""

from hardware.camera.footage import Footage
from hardware.camera.problems import CameraProblem
from hardware.camera.recorder import SEGMENT_S, Recorder, can_copy_file, record_file
from hardware.camera.sources import Source, hide_passwords, kind_of_source
from hardware.camera.stream import Camera
from hardware.camera.usb_names import list_cameras, stable_camera_name
from hardware.cores import usable_cores
from hardware.errors import InputError
from hardware.link import Link, LinkSettings, list_ports, stable_port_name
from hardware.link.table_log import read_table_log, signals_until, table_log_line, write_table_log
from hardware.text import read_text
from hardware.video.frame import Frame
from hardware.video.photo import decode_photo, open_photo, read_photo, write_photo
from hardware.video.read_ahead import read_ahead
from hardware.video.reader import VideoFile
from hardware.video.writer import write_video

__all__ = [
    "SEGMENT_S",
    "Camera",
    "CameraProblem",
    "Footage",
    "Frame",
    "InputError",
    "Link",
    "LinkSettings",
    "Recorder",
    "Source",
    "VideoFile",
    "can_copy_file",
    "decode_photo",
    "hide_passwords",
    "kind_of_source",
    "list_cameras",
    "list_ports",
    "open_photo",
    "read_ahead",
    "read_photo",
    "read_table_log",
    "read_text",
    "record_file",
    "signals_until",
    "stable_camera_name",
    "stable_port_name",
    "table_log_line",
    "usable_cores",
    "write_photo",
    "write_table_log",
    "write_video",
]
