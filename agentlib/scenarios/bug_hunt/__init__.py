"""Lesson 13's seven broken agents, the small worlds that they work in, and their simulations."""
