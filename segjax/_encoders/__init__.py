"""Pretrained representations: word pieces, word vectors, ELMo, BERT and RoBERTa."""
