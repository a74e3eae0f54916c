"""Grammar evolution: the genome, its operators, the control module and the generation loop."""
