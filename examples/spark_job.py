"""Link a Parquet table that has `id` and `text`: spark-submit examples/spark_job.py PIPELINE IN OUT"""

import sys

from pyspark.sql import SparkSession

from spacy_genbioel.spark import link_dataframe

if __name__ == "__main__":
    pipeline, source, target = sys.argv[1:]
    spark = SparkSession.builder.appName("genbioel").getOrCreate()
    link_dataframe(spark.read.parquet(source), pipeline).write.parquet(target)
