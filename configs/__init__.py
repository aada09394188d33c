"""The bundled experiments, installed as `hashbench.configs`."""
