"""The layers of the entity tagger: CNN, BiLSTM and CRF."""
