config:
  shop:version: "1.10"
  shop:port: "8000"
  shop:labels:
    app: shop
    tier: "1"
  shop:dbPin:
    secure: v1:c2FtcGxl:bm90IGEgcmVhbCBzZWNyZXQ=
