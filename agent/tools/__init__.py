"""The model's tools. `toolbox` lists the functions that offer them.

Every request carries their descriptions, so none is offered that is not configured or not relevant to the route.
"""
