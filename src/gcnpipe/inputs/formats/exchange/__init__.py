"""GraphML, GEXF and GML. NetworkX reads them, once what it would refuse or merge is mended."""
