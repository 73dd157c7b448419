provider "aws" {
  region                      = "us-east-1"
  access_key                  = "made-up"
  secret_key                  = "made-up"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_region_validation      = true
  skip_requesting_account_id  = true
  endpoints {
    iam       = "ENDPOINT"
    sagemaker = "ENDPOINT"
    scheduler = "ENDPOINT"
    sts       = "ENDPOINT"
  }
}

resource "aws_scheduler_schedule" "nightly" {
  name                = "nightly"
  schedule_expression = "rate(1 days)"
  start_date          = "2099-03-01T11:00:00+01:00"
  flexible_time_window {
    mode = "OFF"
  }
  target {
    arn      = "arn:aws:sqs:us-east-1:123456789012:jobs"
    role_arn = "arn:aws:iam::123456789012:role/jobs"
  }
}

resource "aws_sagemaker_model" "ranker" {
  name               = "ranker"
  execution_role_arn = "arn:aws:iam::123456789012:role/jobs"
  primary_container {
    image = "ranker"
  }
  # Moto reads back an empty block here and below, which AWS does not.
  lifecycle {
    ignore_changes = [vpc_config]
  }
}

resource "aws_sagemaker_endpoint_configuration" "ranker" {
  name = "ranker"
  production_variants {
    variant_name           = "canary"
    model_name             = aws_sagemaker_model.ranker.name
    instance_type          = "ml.t2.medium"
    initial_instance_count = 1
    initial_variant_weight = 0.1
  }
  lifecycle {
    ignore_changes = [data_capture_config]
  }
}
