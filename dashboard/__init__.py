"""What is shown to staff. Internal to Tenkame."""

from dashboard._app import Clip, demo_app

__all__ = ["Clip", "demo_app"]
