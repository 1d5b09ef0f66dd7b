"""The networks and tables that bundles hold."""
