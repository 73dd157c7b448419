config:
  shop:version: "1.9"
  shop:port: "8080"
  shop:labels:
    app: shop
    tier: "1"
  shop:dbPin:
    secure: v1:c2FtcGxl:bm90IGEgcmVhbCBzZWNyZXQ=
