"""Exam timetabling: a period and rooms for each exam."""
