"""What `.plot()` and the workbench draw: data in, a plotly figure out.

`traces` makes marks, `panels` puts marks on axes, and `style` lays panels out as a drawing. The other modules each
picture one kind of result. A result imports its figure when `.plot()` is called, so a module here may name a result
for type checking only. Drawings that serve a lesson are in that lesson's file in `widgets`.
"""
