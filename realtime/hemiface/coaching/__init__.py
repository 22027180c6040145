"""Retraining: programmes, the coach that follows one, and progress over weeks."""
