"""The MCP server: the use cases that an agent may call, as tools."""
