"""What other programs do on the desk: agents, webhooks and plugins."""
