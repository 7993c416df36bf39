"""Every write, named as a verb. An action checks the role and the phase, then writes in one short transaction."""
