name: iris_without_tools
kind: backend
description: Takes away every tool, for everyday talk with Iris.
