"""Jobs on tables whose rows stay in partitions on other processes, from reading to writing."""
