"""Game records: Tenhou's mjlog, tenhou.net/6 JSON, and MJAI."""
