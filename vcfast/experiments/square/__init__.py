"""The study of Marques de Sá, Sereno and Alexandre on the unit square."""
