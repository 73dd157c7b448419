config:
  shop:replicas: "3"
  shop:version: "1.8"
  shop:port: "80"
  shop:labels:
    app: shop
    tier: "1"
  shop:dbPin:
    secure: v1:c2FtcGxl:bm90IGEgcmVhbCBzZWNyZXQ=
