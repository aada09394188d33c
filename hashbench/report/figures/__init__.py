"""The figure model, the figures that a report holds, and their drawing."""
