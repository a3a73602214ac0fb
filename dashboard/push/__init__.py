"""Web Push: alerts for locked phones, through the phone maker's push service."""
