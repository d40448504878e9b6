"""What games are built from: bit sets, bags of cards, random streams, and the record that every game shares."""
