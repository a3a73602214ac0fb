"""Cameras, recordings, video files, photos and the table's signals. Internal to Tenkame."""

from hardware._camera import Camera
from hardware._errors import InputError
from hardware._footage import Footage
from hardware._frame import Frame
from hardware._link import Link, LinkSettings, list_ports
from hardware._photo import read_photo, write_photo
from hardware._segments import SEGMENT_S, Recorder, record_file
from hardware._sources import Source, hide_passwords, kind_of_source, list_cameras
from hardware._table_log import read_table_log, table_log_line, write_table_log
from hardware._text import read_text
from hardware._video import VideoFile
from hardware._video_writer import write_video

__all__ = [
    "SEGMENT_S",
    "Camera",
    "Footage",
    "Frame",
    "InputError",
    "Link",
    "LinkSettings",
    "Recorder",
    "Source",
    "VideoFile",
    "hide_passwords",
    "kind_of_source",
    "list_cameras",
    "list_ports",
    "read_photo",
    "read_table_log",
    "read_text",
    "record_file",
    "table_log_line",
    "write_photo",
    "write_table_log",
    "write_video",
]
