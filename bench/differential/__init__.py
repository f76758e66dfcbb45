"""Compares flow expressions with Spark, on which Data Factory runs."""
